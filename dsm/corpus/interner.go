package corpus

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"unsafe"

	"github.com/semspace/semspace/internal/mem"
)

// An interner numbers byte strings in the order in which it first sees them. It
// is a hash table with open addressing whose slots hold the first 16 bytes of
// their key, so that looking up a word touches one cache line and copies nothing.
type interner struct {
	slots []slot // a power of two, at most half full, or three quarters once it is large
	text  []byte // all keys, one after another
	ends  []int  // key i is text[ends[i]:ends[i+1]]

	// Random, so that no text is slow every time. Numbers do not depend on them.
	salt [2]uint64
	seed maphash.Seed
}

type slot struct {
	head   [2]uint64 // padded with zeros
	length uint32    // 0 in a free slot
	id     int32
}

const headBytes = 16

// newInterner returns an interner whose numbers start at first.
func newInterner(first int) *interner {
	return &interner{
		slots: makeSlots(64), ends: make([]int, first+1),
		salt: [2]uint64{rand.Uint64(), rand.Uint64()}, seed: maphash.MakeSeed(),
	}
}

func (t *interner) len() int { return len(t.ends) - 1 }

func (t *interner) key(id int32) []byte { return t.text[t.ends[id]:t.ends[id+1]] }

// intern returns the number of a key, which must not be empty.
func (t *interner) intern(key []byte) int32 { return t.lookup(key, true) }

// lookup returns the number of a key. If the key is new it is added, or the
// result is none.
func (t *interner) lookup(key []byte, add bool) int32 {
	n := len(key)
	var padded *[headBytes]byte
	if cap(key) >= headBytes { // reading past the end and masking needs no branch on the length
		padded = (*[headBytes]byte)(key[:headBytes])
	} else {
		padded = new([headBytes]byte)
		copy(padded[:], key)
	}
	a, b := headOf(padded, n)
	i := t.hashHead(a, b)
	if n > headBytes {
		i = maphash.Bytes(t.seed, key)
	}
	for ; ; i++ {
		s := &t.slots[i&uint64(len(t.slots)-1)]
		if (s.head[0]^a)|(s.head[1]^b)|uint64(s.length^uint32(n)) == 0 && (n <= headBytes || bytes.Equal(t.key(s.id), key)) {
			return s.id
		}
		if s.length == 0 {
			if !add {
				return none
			}
			*s = slot{[2]uint64{a, b}, uint32(n), int32(t.len())}
			return t.add(key)
		}
	}
}

// headOf returns the head of a key of n bytes.
func headOf(padded *[headBytes]byte, n int) (a, b uint64) {
	mask := &headMasks[min(n, headBytes)]
	return binary.LittleEndian.Uint64(padded[:8]) & mask[0], binary.LittleEndian.Uint64(padded[8:]) & mask[1]
}

func (t *interner) hashHead(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^t.salt[0], b^t.salt[1])
	return (hi ^ lo) * 0x9e3779b97f4a7c15 >> 32
}

func (t *interner) add(key []byte) int32 {
	t.text = append(t.text, key...)
	t.ends = append(t.ends, len(t.text))
	if t.len() > roomIn(len(t.slots)) {
		t.grow()
	}
	return int32(t.len() - 1)
}

// largeTable is the number of slots from which a table is far larger than the
// cache, so that memory costs more than a few further probes.
const largeTable = 1 << 20

// roomIn returns the number of keys that so many slots take.
func roomIn(slots int) int { return slots/2 + slots/4*oneIf(slots >= largeTable) }

// fetch loads the slots of the keys between pairs of edges, so that the processor
// waits for many of them at once. It only saves time, and only in a large table.
func (t *interner) fetch(text []byte, edges []int) {
	if len(t.slots) < largeTable {
		return
	}
	var sum uint32
	for k := 1; k < len(edges) && edges[k-1]+headBytes <= cap(text); k += 2 {
		a, b := headOf((*[headBytes]byte)(text[edges[k-1]:][:headBytes]), edges[k]-edges[k-1])
		sum += t.slots[t.hashHead(a, b)&uint64(len(t.slots)-1)].length
	}
	runtime.KeepAlive(sum)
}

func (t *interner) grow() {
	old, factor := t.slots, 2
	if len(old) < 1<<18 { // small tables are cheap, and moving keys is not
		factor = 4
	}
	t.slots = makeSlots(factor * len(old))
	defer releaseSlots(old)
	// Growing in step with the slots leaves far less garbage than append would.
	t.text, t.ends = regrow(t.text, factor*len(t.text)*9/8), regrow(t.ends, roomIn(len(t.slots))+2)
	mask := uint64(len(t.slots) - 1)
	for _, s := range old {
		if s.length == 0 {
			continue
		}
		i := t.hashHead(s.head[0], s.head[1])
		if s.length > headBytes {
			i = maphash.Bytes(t.seed, t.key(s.id))
		}
		for t.slots[i&mask].length != 0 {
			i++
		}
		t.slots[i&mask] = s
	}
}

// regrow moves s to an array with room for n elements, at least its length.
func regrow[T any](s []T, n int) []T { return append(make([]T, 0, n), s...) }

// freeze gives the table's memory back. Only len and key work afterwards.
func (t *interner) freeze() {
	releaseSlots(t.slots)
	t.slots = nil
}

// Slots are allocated as plain words to get huge pages, without which nearly
// every look into a large table misses the TLB.
const slotWords = int(unsafe.Sizeof(slot{}) / 8)

func makeSlots(n int) []slot {
	return unsafe.Slice((*slot)(unsafe.Pointer(&mem.Make[uint64](n * slotWords)[0])), n)
}

func releaseSlots(s []slot) { mem.Release(unsafe.Slice(&s[0].head[0], len(s)*slotWords)) }

// headMasks[n] keeps the first n bytes of a head.
var headMasks = func() (masks [headBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()
