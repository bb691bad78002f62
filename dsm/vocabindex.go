package dsm

import (
	"hash/maphash"
	"math/bits"

	"github.com/semspace/semspace/internal/mem"
)

// A labelIndex finds the position of a label. It is a hash table with open
// addressing, several times quicker to build than a map and far smaller.
// Its length is a power of two, and a free slot is 0. The bits of a slot that
// could number the slots hold a position plus 1, and the others a part of the
// label's hash, so that few labels need to be compared.
type labelIndex []uint32

// labelSeed is random, so that no vocabulary is slow every time. It is never
// changed, and positions do not depend on it.
var labelSeed = maphash.MakeSeed()

func hashLabel(label string) uint64 { return maphash.String(labelSeed, label) }

// slotsFor returns the length of an index that n labels fill to at most two thirds.
func slotsFor(n int) int { return 1 << bits.Len(uint(n)+uint(n)/2) }

// indexLabels returns an index with so many slots, or else the position of the
// first label that is a repeat. That is -1 if there is none.
func indexLabels(labels []string, slots int) (_ labelIndex, repeat int) {
	x := labelIndex(mem.Make[uint32](slots))
	// Hashing a batch first lets the processor wait for several slots at once.
	var hashes [64]uint64
	for lo := 0; lo < len(labels); lo += len(hashes) {
		batch := labels[lo:min(lo+len(hashes), len(labels))]
		for k, label := range batch {
			hashes[k] = hashLabel(label)
		}
		for k, label := range batch {
			slot, at := x.find(labels, label, hashes[k])
			if at >= 0 {
				return nil, lo + k
			}
			*slot = x.entry(hashes[k], lo+k)
		}
	}
	return x, -1
}

func (x labelIndex) entry(hash uint64, position int) uint32 {
	return uint32(hash>>32)&^uint32(len(x)-1) | uint32(position+1)
}

// find returns the slot and the position of a label, or else a free slot for it and -1.
func (x labelIndex) find(labels []string, label string, hash uint64) (slot *uint32, position int) {
	mask := uint32(len(x) - 1)
	for i := uint32(hash); ; i++ {
		slot = &x[i&mask]
		if *slot == 0 {
			return slot, -1
		}
		if position = int(*slot&mask) - 1; (*slot^uint32(hash>>32))&^mask == 0 && labels[position] == label {
			return slot, position
		}
	}
}
