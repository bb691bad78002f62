// Package decimal parses and prints numbers, with the results of strconv in less
// time. Files of matrices are little else.
//
// Digits are read eight at a time, and scaled as in Lemire, "Number parsing at
// a gigabyte per second" (2021), with 64 bits of each power of ten. The rare
// number that this cannot round with certainty goes to strconv.
package decimal

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
)

var tens = [16]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// leadingDigits returns the number of digits, up to eight, that start a
// little-endian word of text.
func leadingDigits(word uint64) int {
	word ^= 0x3030303030303030
	return bits.TrailingZeros64(((word+0x7676767676767676)|word)&0x8080808080808080) >> 3
}

// valueOf returns the value of the first n digits of a word, for n from 0 to 8.
func valueOf(word uint64, n int) uint64 {
	word = (word & 0x0f0f0f0f0f0f0f0f) << uint(64-8*n)
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// ShortUint is [Uint] for eight bytes of text, given as a little-endian word.
func ShortUint(word uint64) (v, size int) {
	size = leadingDigits(word)
	return int(valueOf(word, size)), size
}

// Uint parses the digits that start b and returns their number, which is 0 if
// there are none. A value past the range of int is returned as [math.MaxInt].
func Uint(b []byte) (v, size int) {
	if len(b) >= 8 {
		if v, size := ShortUint(binary.LittleEndian.Uint64(b)); size < 8 {
			return v, size
		}
	}
	for ; size < len(b) && b[size]-'0' <= 9; size++ {
		if v > (math.MaxInt-9)/10 {
			v = math.MaxInt
		} else {
			v = v*10 + int(b[size]-'0')
		}
	}
	return v, size
}

// Float parses the decimal number that starts b and returns its length, which
// is 0 if there is none. The result is finite: "nan", "inf" and numbers beyond
// the range of float64 are no numbers. Fortran's exponent letter D is accepted.
func Float(b []byte) (v float64, size int) {
	if len(b) == 0 {
		return 0, 0
	}
	// Signs are a coin toss in word vectors, so they take no branch.
	var sign uint64
	if b[0] == '-' {
		sign = 1
	}
	i := int(sign)
	if b[0] == '+' {
		i = 1
	}
	var mantissa uint64
	start := i
	for ; i < len(b) && b[i]-'0' <= 9; i++ {
		mantissa = mantissa*10 + uint64(b[i]-'0')
	}
	digits, exponent := i-start, 0
	if i < len(b) && b[i] == '.' {
		i++
		point := i
		n := 8
		if len(b)-i >= 24 {
			// Lengths vary by a digit or two from one number to the next, so the
			// branches lie between the usual lengths: up to 6, about 8, about 16.
			words := (*[24]byte)(b[i:])
			word := binary.LittleEndian.Uint64(words[:])
			n = leadingDigits(word)
			mantissa, i = mantissa*tens[n&15]+valueOf(word, n), i+n
			if n > 6 {
				word = binary.LittleEndian.Uint64(words[8:])
				n = leadingDigits(word) & -(n >> 3)
				mantissa, i = mantissa*tens[n&15]+valueOf(word, n), i+n
				if n > 4 {
					word = binary.LittleEndian.Uint64(words[16:])
					n = leadingDigits(word) & -(n >> 3)
					mantissa, i = mantissa*tens[n&15]+valueOf(word, n), i+n
				}
			}
		}
		for ; n == 8 && i < len(b) && b[i]-'0' <= 9; i++ {
			mantissa = mantissa*10 + uint64(b[i]-'0')
		}
		exponent = point - i
		digits -= exponent
	}
	if digits == 0 {
		return 0, 0
	}
	end := i
	if i < len(b) && b[i]|0x21 == 'e' { // d, D, e or E
		written, n := parseExponent(b[i+1:])
		if n > 0 {
			exponent, i = exponent+written, i+1+n
		}
	}
	if digits <= 19 || significant(b[start:end]) <= 19 {
		if exponent == 0 && mantissa < 1<<53 {
			v = float64(int64(mantissa))
			return math.Float64frombits(math.Float64bits(v) | sign<<63), i
		}
		if mantissa == 0 {
			return math.Float64frombits(sign << 63), i
		}
		if k := uint(exponent + reach); k <= 2*reach {
			shift := bits.LeadingZeros64(mantissa)
			product, _ := bits.Mul64(mantissa<<(shift&63), powers[k])
			if rounded, ok := round(product); ok {
				return math.Float64frombits(uint64(log2Of10To(exponent)+1085-shift)<<52 + rounded | sign<<63), i
			}
		}
	}
	return parseSlowly(b[:i], end)
}

// Narrow rounds v, which Float parsed from text, to float32. It consults the
// text where rounding a second time could give the wrong neighbour.
func Narrow(v float64, text []byte) float32 {
	if math.Float64bits(v)<<35 == 1<<63 {
		if narrow, err := strconv.ParseFloat(string(text), 32); err == nil {
			v = narrow
		}
	}
	return float32(v)
}

func parseExponent(b []byte) (exponent, size int) {
	if len(b) > 0 && (b[0] == '-' || b[0] == '+') {
		size = 1
	}
	start := size
	for ; size < len(b) && b[size]-'0' <= 9; size++ {
		exponent = min(exponent*10+int(b[size]-'0'), 1<<27)
	}
	switch {
	case size == start:
		return 0, 0
	case b[0] == '-':
		return -exponent, size
	}
	return exponent, size
}

// significant bounds the number of digits after the leading zeros.
func significant(number []byte) int {
	for len(number) > 0 && (number[0] == '0' || number[0] == '.') {
		number = number[1:]
	}
	return len(number)
}

// parseSlowly hands over a number whose exponent letter, if any, is at the given place.
func parseSlowly(number []byte, letter int) (v float64, size int) {
	text := string(number)
	if letter < len(text) {
		text = text[:letter] + "e" + text[letter+1:]
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, 0
	}
	return v, len(number)
}

// reach is the largest power of ten, either way, that needs no help from strconv.
const reach = 64

// powers holds the leading 64 bits, rounded down, of 10^-reach to 10^reach.
var powers = func() (table [2*reach + 1]uint64) {
	up, one := big.NewInt(1), new(big.Int).Lsh(big.NewInt(1), 512)
	leading := func(x *big.Int) uint64 { return x.Rsh(x, uint(x.BitLen()-64)).Uint64() }
	for k := range reach + 1 {
		table[reach+k] = leading(new(big.Int).Lsh(up, 64))
		table[reach-k] = leading(new(big.Int).Quo(one, up))
		up.Mul(up, big.NewInt(10))
	}
	return table
}()

// log2Of10To returns ⌊exponent · log₂10⌋.
func log2Of10To(exponent int) int { return exponent * 217706 >> 16 }

// round returns the 53 leading bits of a product of 63 or 64, ready to be added
// to an exponent field: the leading bit, a carry and the longer length all raise it.
func round(product uint64) (rounded uint64, ok bool) {
	// The true product lies in [product, product+2), so only a remainder at or just under one half is in doubt.
	top := product >> 63
	half := uint64(512) << top
	return (product>>(9+top)+1)>>1 + top<<52, product&(2*half-1)-(half-1) > 1
}
