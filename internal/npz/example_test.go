package npz_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/semspace/semspace/internal/npz"
)

// An array can be read as another type than it was written in.
func ExampleRead() {
	ctx := context.Background()
	var file bytes.Buffer
	if err := npz.Numbers([]int32{1, 2, 3, 4, 5, 6}, 2, 3).Write(ctx, &file); err != nil {
		log.Fatal(err)
	}
	array, err := npz.Open(&file, int64(file.Len()))
	if err != nil {
		log.Fatal(err)
	}
	values, err := npz.Read[float64](ctx, array)
	fmt.Println(array.Shape, values, err)
	// Output: [2 3] [1 2 3 4 5 6] <nil>
}
