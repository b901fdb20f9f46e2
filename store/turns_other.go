//go:build !unix

package store

import "time"

// Here a folder can't be locked, so long jobs can't tell who is waiting. They
// all step aside at the same moments of the clock instead.

func announce(string) (done func()) { return func() {} }

func othersWait(string) bool { return time.Now().UnixMilli()%250 < 50 }
