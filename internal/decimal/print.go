package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// eightDigits returns the digits of v < 10⁸, from 0 to 9 each, as a little-endian word.
func eightDigits(v uint64) uint64 {
	fours := v/10000 | v%10000<<32
	high := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	return high | (twos-10*high)<<8
}

const zeroDigits = 0x3030303030303030

// AppendUint appends v, which is not negative.
func AppendUint(b []byte, v int) []byte {
	if v >= 1e8 {
		return strconv.AppendInt(b, int64(v), 10)
	}
	digits := eightDigits(uint64(v))
	zeros := bits.TrailingZeros64(digits|1<<56) >> 3
	b = binary.LittleEndian.AppendUint64(b, (digits|zeroDigits)>>(8*zeros&63))
	return b[:len(b)-zeros]
}

// AppendFloat appends the shortest text that is read back as v, but writes
// whole numbers below 10¹⁵ in full.
func AppendFloat(b []byte, v float64) []byte {
	if v < 0 {
		b, v = append(b, '-'), -v
	}
	if whole := int(v); v < 1e15 && float64(whole) == v {
		return AppendUint(b, whole)
	}
	if !(1e-4 <= v && v < 1e6) || math.Float64bits(v)<<12 == 0 {
		return strconv.AppendFloat(b, v, 'g', -1, 64)
	}
	digits, exponent := shortest(v)
	// The digits stand at the end of 24, and copies of a fixed size need no call.
	var text [48]byte
	first, second, third := eightDigits(digits/1e16), eightDigits(digits/1e8%1e8), eightDigits(digits%1e8)
	binary.LittleEndian.PutUint64(text[0:], first|zeroDigits)
	binary.LittleEndian.PutUint64(text[8:], second|zeroDigits)
	binary.LittleEndian.PutUint64(text[16:], third|zeroDigits)
	end := 24 - bits.LeadingZeros64(third)>>3
	if third == 0 {
		if end -= bits.LeadingZeros64(second) >> 3; second == 0 {
			end -= bits.LeadingZeros64(first) >> 3
		}
	}
	b = slices.Grow(append(AppendUint(b, int(v)), '.'), 24)
	point := 24 + exponent
	*(*[24]byte)(b[len(b) : len(b)+24]) = [24]byte(text[point:])
	return b[:len(b)+end-point]
}

// shortest returns the decimal digits × 10^exponent that has the fewest digits,
// zeros at the end aside, of those that round to v. It follows Giulietti, "The
// Schubfach way to render doubles", for a v from 10⁻⁴ to 10⁶, where 64 bits hold
// the power of ten exactly. A power of two, whose neighbours are unequally far
// away, is left to strconv.
func shortest(v float64) (digits uint64, exponent int) {
	mantissa, binaryExponent := math.Float64bits(v)&(1<<52-1)|1<<52, int(math.Float64bits(v)>>52)-1075
	exponent = binaryExponent * 1262611 >> 22 // ⌊binaryExponent · log₁₀2⌋
	power, shift := powers[reach-exponent], uint(binaryExponent+log2Of10To(-exponent)+1)&63
	// Each is four times a value over 10^exponent, made odd if it is not exact.
	scaled := func(quarters uint64) uint64 {
		high, low := bits.Mul64(power, quarters<<shift)
		return high | min(low, 1)
	}
	odd := mantissa & 1 // the ends of the interval round to an even mantissa
	lower, middle, upper := scaled(4*mantissa-2)+odd, scaled(4*mantissa), scaled(4*mantissa+2)-odd
	digits = (middle + 1 + middle>>2&1) >> 2 // to the nearest, ties to even
	if round := upper / 40 * 10; 4*round >= lower {
		digits = round
	}
	return digits, exponent
}
