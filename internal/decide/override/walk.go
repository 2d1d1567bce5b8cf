package override

import "strconv"

// eachObject visits the JSON objects in a value, in no order, and goes on into those for which visit
// returns true. A path has keys and list indexes, and is valid only during its call.
func eachObject(value any, path []string, visit func(path []string, object fields) bool) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			eachObject(item, append(path, strconv.Itoa(i)), visit)
		}
	case fields:
		if visit(path, value) {
			for key, item := range value {
				eachObject(item, append(path, key), visit)
			}
		}
	}
}
