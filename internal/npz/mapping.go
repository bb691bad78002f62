package npz

import (
	"errors"
	"io"
	"os"
	"sync"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// A MappedFile is a file whose large arrays [Read] maps into memory and does not
// copy, if the archive was opened on it. Changes to them never reach the file.
type MappedFile struct {
	*os.File
	mu      sync.Mutex
	regions []mmap.MMap
}

// Unmap ends the life of every array that was mapped. They outlive Close.
func (f *MappedFile) Unmap() (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, region := range f.regions {
		err = errors.Join(err, region.Unmap())
	}
	f.regions = nil
	return err
}

// mapRest returns the next n elements of a stored member, unverified, or nil if
// they are better read or can only be read.
func mapRest[T Number](m *member, n int) []T {
	const granule = 1 << 16 // Windows maps from multiples of this, which page sizes divide
	source, start, _ := m.stored.Outer()
	f, ok := source.(*MappedFile)
	width := int(unsafe.Sizeof(T(0)))
	if start += m.read; !ok || n*width < granule || start%int64(width) != 0 {
		return nil
	}
	// Touching a mapped page beyond the end of the file would end the program.
	if size, err := f.Seek(0, io.SeekEnd); err != nil || start+int64(n*width) > size {
		return nil
	}
	lead := int(start % granule)
	region, err := mmap.MapRegion(f.File, lead+n*width, mmap.COPY, 0, start-int64(lead))
	if err != nil { // not every file system can
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.regions = append(f.regions, region)
	return unsafe.Slice((*T)(unsafe.Pointer(&region[lead])), n)
}
