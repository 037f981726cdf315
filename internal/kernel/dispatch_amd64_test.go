//go:build !purego

package kernel

import "testing"

func onEveryInstructionSet(t *testing.T, test func(*testing.T)) {
	defer func() { active = detect() }()
	for active = portable; active <= detect(); active++ {
		t.Run([]string{"portable", "AVX2", "AVX-512"}[active], test)
	}
}
