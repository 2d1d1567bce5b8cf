package translate

func ingressDown(c *Copy, original *Object, _ Destination) error {
	if !setByUser(original, "f:spec", "f:ingressClassName") {
		delete(c.spec(), "ingressClassName")
	}
	return nil
}
