package flaglist

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestItems(t *testing.T) {
	NewWithT(t).Expect(Items([]string{"a, b,", " c\r\nd", "", "a"})).To(Equal([]string{"a", "b", "c", "d"}))
}
