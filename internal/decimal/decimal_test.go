package decimal

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var grammar = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([deDE][-+]?\d+)?`)

func checkFloat(t *testing.T, text string) {
	t.Helper()
	number := grammar.FindString(text)
	want, err := strconv.ParseFloat(strings.NewReplacer("d", "e", "D", "e").Replace(number), 64)
	if err != nil {
		want, number = 0, ""
	}
	if got, size := Float([]byte(text)); math.Float64bits(got) != math.Float64bits(want) || size != len(number) {
		t.Fatalf("Float(%q) = %v, %d; want %v, %d", text, got, size, want, len(number))
	}
}

func TestFloatAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		v := random.NormFloat64() * math.Pow(10, 30*random.NormFloat64()*random.Float64())
		text := strconv.FormatFloat(v, "efg"[random.IntN(3)], random.IntN(22)-1, 64)
		want, _ := strconv.ParseFloat(text, 64)
		if got, size := Float([]byte(text + " 1234567890123456789012345"[:random.IntN(26)])); got != want || size != len(text) {
			t.Fatalf("Float(%q) = %v, %d; want %v", text, got, size, want)
		}
	}
}

func TestNarrowRoundsOnce(t *testing.T) {
	text := []byte("7.038531e-26")
	if v, _ := Float(text); Narrow(v, text) != 7.038531e-26 {
		t.Errorf("got %v", Narrow(v, text))
	}
}

func FuzzNumbers(f *testing.F) {
	for _, text := range []string{
		"", "-", ".", "12.", "-.5e", "+1D+2", "1e999", "1e-999", "-0", "nan", "inf", "0x10", "1_0", "9007199254740993",
		"9007199254740992.5", "0.000000000000000000000012345678901234567", "18446744073709551616", "1.99999999999999999", "1234567 x", "1.5\xff\xff\xff\xff\xff\xff\xff\xff",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkFloat(t, text)
		checkFloat(t, text+" 123456789012345678901234")
		digits := text[:len(text)-len(strings.TrimLeft(text, "0123456789"))]
		want, _ := strconv.Atoi(digits)
		if got, size := Uint([]byte(text)); size != len(digits) || got != want && want < math.MaxInt-20 {
			t.Fatalf("Uint(%q) = %d, %d", text, got, size)
		}
	})
}

func BenchmarkFloat(b *testing.B) {
	text := []byte("-0.12345678901234567 and the rest of the line")
	for b.Loop() {
		Float(text)
	}
}

func TestAppendFloatAgreesWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for i := range 600_000 {
		v := random.NormFloat64() * math.Pow(10, 4*random.NormFloat64())
		switch scale := math.Pow(10, float64(random.IntN(12))); i % 4 {
		case 0:
			v = math.Round(v*scale) / scale
		case 1:
			v = float64(float32(v))
		case 2:
			v = math.Nextafter(math.Round(v*scale)/scale, 0)
		}
		want := strconv.FormatFloat(v, 'g', -1, 64)
		if v == math.Trunc(v) && math.Abs(v) < 1e15 {
			want = strconv.Itoa(int(v))
		}
		if got := string(AppendFloat([]byte("x"), v)); got != "x"+want {
			t.Fatalf("got %s, want %s", got[1:], want)
		}
	}
}
