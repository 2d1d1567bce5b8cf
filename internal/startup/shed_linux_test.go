package startup

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyUnchangedPagesOfTheProgramAreShed(t *testing.T) {
	entry := func(header, anonymous, swap string) string {
		return header + "\nRss: 64 kB\nAnonymous: " + anonymous + " kB\nSwap: " + swap + " kB\nVmFlags: rd\n"
	}
	smaps := entry("1000-2000 r-xp 00000000 fe:00 7   /bin/holdfast", "0", "0") +
		entry("2000-3000 r--p 00001000 fe:00 7   /bin/holdfast", "0", "0") +
		entry("3000-4000 r--p 00002000 fe:00 7   /bin/holdfast", "4", "0") +
		entry("4000-5000 r--p 00003000 fe:00 7   /bin/holdfast", "0", "4") +
		entry("5000-6000 rw-p 00004000 fe:00 7   /bin/holdfast", "0", "0") +
		entry("6000-7000 r-xp 00000000 fe:00 8   /usr/bin/holdfast", "0", "0") +
		entry("7000-8000 r--p 00000000 00:00 0", "0", "0")
	NewWithT(t).Expect(pristine(smaps, "/bin/holdfast")).To(Equal([]mapping{{0x1000, 0x2000}, {0x2000, 0x3000}}))
}
