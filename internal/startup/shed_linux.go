package startup

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
)

const stripe = 256 << 10

// Shed gives back what the process touched only while it started. The
// program links every command and most of Kubernetes' client, whose packages
// all initialise themselves and so map tens of MiB that are never run again.
// The kernel maps again, from the file, any page that is needed after all.
func Shed() {
	debug.FreeOSMemory()
	program, err := os.Executable()
	if err != nil {
		return
	}
	mappings, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		return
	}
	for _, m := range pristine(string(mappings), program) {
		// Linux maps a file that it has cached in blocks of up to 2 MiB a whole block
		// at a time, but never across two ranges with different advice.
		for start := m.start; start < m.end; start += 2 * stripe {
			mapping{start, min(start+stripe, m.end)}.advise(syscall.MADV_RANDOM)
		}
		m.advise(syscall.MADV_DONTNEED)
	}
}

type mapping struct{ start, end uintptr }

func (m mapping) advise(advice uintptr) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, m.start, m.end-m.start, advice) // If it is refused, the pages only stay.
}

// pristine returns the read-only mappings of a file that hold nothing but its
// contents. One that the loader has relocated would lose that work.
func pristine(smaps, file string) []mapping {
	var (
		found     []mapping
		current   mapping
		candidate bool
	)
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &current.start, &current.end)
			candidate = err == nil && (fields[1] == "r-xp" || fields[1] == "r--p") && strings.HasSuffix(line, " "+file+"\n")
		case fields[0] == "Anonymous:":
			candidate = candidate && fields[1] == "0"
		case fields[0] == "Swap:" && candidate && fields[1] == "0":
			found = append(found, current)
		}
	}
	return found
}
