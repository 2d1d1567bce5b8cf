package admission

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
	"github.com/holdfast-dev/holdfast/internal/hub/originals"
)

// A webhook believes what its caller says of the user, and its answers tell what that user may see. The hub's API
// server need have no credentials to show, so each path begins with a password. Only the webhook configurations have it.

// passwords are the one that the hub is told to use, and the one before, which it may go on using for a moment.
type passwords struct{ current, previous string }

// passwordOf derives the password from the Secret with the certificates, so that all replicas have the same, through every renewal.
func passwordOf(secret types.UID) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:16])
}

// ReplicaSecret returns what proves to one replica that a request is another's. Like the password it is derived from the
// Secret with the certificates, which only replicas may read, and neither can be worked out from the other.
func (o Options) ReplicaSecret(store *originals.Store, namespace string) string {
	secret := store.Get(translate.Secrets, namespace, cmp.Or(o.CertificateSecret, SecretName))
	if secret == nil {
		return rand.Text() // Nobody knows this one.
	}
	return passwordOf("replicas/" + secret.GetUID())
}

func (p passwords) with(password string) *passwords {
	if password != p.current {
		p.current, p.previous = password, cmp.Or(p.current, password)
	}
	return &p
}

// guarded serves each webhook only under a password.
type guarded struct {
	server    webhook.Server
	passwords func() *passwords
}

// Register implements webhooks.Server.
func (g guarded) Register(path string, hook http.Handler) {
	g.server.Register("/{password}"+path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, known := []byte(r.PathValue("password")), g.passwords()
		if subtle.ConstantTimeCompare(given, []byte(known.current))|subtle.ConstantTimeCompare(given, []byte(known.previous)) == 0 {
			http.NotFound(w, r)
			return
		}
		hook.ServeHTTP(w, r)
	}))
}
