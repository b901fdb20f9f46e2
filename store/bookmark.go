package store

import "time"

// A bookmark holds the time at which a long job began, while it is unfinished, so
// that its next run can tell what it has done. Losing one only repeats work.
func bookmarkKey(job string) []byte { return []byte("bookmark " + job) }

// Bookmark returns when an unfinished job began, or the zero time.
func (tx *Tx) Bookmark(job string) (began time.Time, err error) {
	if tx.bucket(metaBucket).Get(bookmarkKey(job)) != nil {
		err = tx.getJSON(metaBucket, bookmarkKey(job), &began)
	}
	return began, err
}

// SetBookmark records when a job began.
func (tx *Tx) SetBookmark(job string, began time.Time) error {
	return tx.putJSON(metaBucket, bookmarkKey(job), began)
}

// DropBookmark records that a job is finished.
func (tx *Tx) DropBookmark(job string) error {
	tx.dirty = true
	return tx.bucket(metaBucket).Delete(bookmarkKey(job))
}
