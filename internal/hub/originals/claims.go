package originals

import (
	"context"

	"github.com/holdfast-dev/holdfast/internal/decide/translate"
)

// NameVolume gives a claim its volume's name, which cannot be changed afterwards.
func (s *Store) NameVolume(ctx context.Context, claim *translate.Object, volume string) (*translate.Object, error) {
	return s.patch(ctx, translate.Claims, claim, operation{"add", "/spec/volumeName", volume})
}
