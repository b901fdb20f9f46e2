package boltfile

import (
	"encoding/binary"
	"io"
	"os"
)

// freePages reads the list of free pages that starts at a page.
func (w *pageWalk) freePages(id uint64) ([]uint64, error) {
	page, length, err := w.read(id, freelistPage)
	if err != nil {
		return nil, err
	}
	first, count := uint64(pageHeader), uint64(binary.NativeEndian.Uint16(page[10:]))
	if count == 0xFFFF { // too many for the header, so the first entry counts the rest
		first, count = first+8, binary.NativeEndian.Uint64(page[pageHeader:])
	}
	if count > (length-first)/8 {
		return nil, Damaged("the list of free pages is too long")
	}
	ids := make([]uint64, count)
	if err := binary.Read(io.NewSectionReader(w.file, int64(id*PageSize+first), int64(8*count)), binary.NativeEndian, ids); err != nil {
		return nil, err
	}
	for _, free := range ids {
		if err := w.take(free, 0); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Wipe writes zeros over every page that is not in use. The caller must hold the
// file's write lock, and must have checked every page: a damaged list of free
// pages could name one that is in use.
func Wipe(file *os.File) error {
	h := ReadHeaders(file)
	w := &pageWalk{file: file, taken: make([]bool, h.Size/PageSize)}
	free, err := w.freePages(h.freelist)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	for id := h.Size / PageSize; id < info.Size()/PageSize; id++ { // a killed write may have got this far
		free = append(free, uint64(id))
	}
	zeros := make([]byte, PageSize)
	for _, id := range free {
		if _, err := file.WriteAt(zeros, int64(id)*PageSize); err != nil {
			return err
		}
	}
	return file.Sync()
}
