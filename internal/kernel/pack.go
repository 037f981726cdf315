package kernel

import "sync"

// A block is room for a compact copy of part of a product's right factor. The rows of
// a wide matrix lie on a page each and straddle cache lines, which slows the kernel.
type block [blockDepth * packedStride]float64

// packedStride is an odd number of cache lines, so that rows do not share cache sets.
const packedStride = blockWidth + 8

var blocks = sync.Pool{New: func() any { return new(block) }}

// blockFor returns nil unless b is wide, and used by enough rows to repay a copy.
func blockFor(b Matrix, rows int) *block {
	if rows < 48 || b.Stride <= 2*blockWidth {
		return nil
	}
	return blocks.Get().(*block)
}

func (b *block) release() {
	if b != nil {
		blocks.Put(b)
	}
}

// pack returns a copy of m, or m itself if b is nil.
func (b *block) pack(m Matrix) Matrix {
	if b == nil {
		return m
	}
	packed := Matrix{m.Rows, m.Cols, packedStride, b[:]}
	packed.Copy(m)
	return packed
}
