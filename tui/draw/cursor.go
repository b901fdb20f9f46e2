package draw

// A Cursor is the selected row of a list, and the first row on screen.
type Cursor struct{ At, Top int }

// Follow keeps the cursor within a list, and scrolls as little as it can to keep
// the cursor in view, with a row or two of what lies beyond it.
func (c *Cursor) Follow(rows, height int) {
	margin := min(2, (height-1)/4)
	c.At = Clamp(c.At, 0, rows-1)
	c.Top = Clamp(Clamp(c.Top, c.At+margin-height+1, c.At-margin), 0, rows-height)
}

// Move moves the cursor. A move of more than a row scrolls the list as far, so
// that paging shows a whole new page.
func (c *Cursor) Move(by, rows int) {
	c.At = Clamp(c.At+by, 0, rows-1)
	if by > 1 || by < -1 {
		c.Top = Clamp(c.Top+by, 0, rows-1)
	}
}

// End is the row after the last on screen.
func (c *Cursor) End(rows, height int) int { return min(rows, c.Top+max(0, height)) }

// Extent is the part of the list that is on screen.
func (c *Cursor) Extent(rows, height int) Extent {
	if rows <= height {
		return Extent{}
	}
	return Extent{float64(c.Top) / float64(rows), float64(c.End(rows, height)) / float64(rows)}
}
