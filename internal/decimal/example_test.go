package decimal_test

import (
	"fmt"

	"github.com/semspace/semspace/internal/decimal"
)

func ExampleFloat() {
	value, length := decimal.Float([]byte("-2.8E2 and more"))
	fmt.Println(value, length)
	// Output: -280 6
}
