//go:build !amd64 || purego

package kernel

import "testing"

func onEveryInstructionSet(t *testing.T, test func(*testing.T)) { test(t) }
