package conditions

// An Assignment's failures and a target's resources have a message and no reason. "holdfast why" tells
// two causes by these words, also in what an earlier operator wrote, so they must stay as they are.
const (
	// ForeignName starts the failure of an object whose name is taken on the target.
	ForeignName = "the target has an object of this name that Holdfast did not make"
	// AwaitsVersion starts the message of an accepted resource whose version the hub does not serve.
	AwaitsVersion = "It is sent once the hub serves it in"
)
