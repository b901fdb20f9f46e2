package stats

import "math"

// Missing stands in an item for a rater who gave no label.
const Missing = -1

// Ratings are the labels on one session's items: for each item in turn, one
// label from each rater, as a number below the count of labels.
type Ratings []int

// Agreement is how far two raters agree.
type Agreement struct {
	Sessions, N, Agree         int
	Percent, Kappa, AC1, Alpha Figure
	Confusion                  [][]int // a row for each of the first rater's labels
}

// Agree compares two raters over the items that both labelled, on a rubric of
// q labels.
func Agree(sessions []Ratings, q int) Agreement {
	a := Agreement{Confusion: make([][]int, q)}
	for i := range a.Confusion {
		a.Confusion[i] = make([]int, q)
	}
	// A session's sums are its agreements, then its row and column totals.
	j := jackknife{width: 1 + 2*q}
	var clusters []Count
	sums := make([]float64, j.width)
	for _, s := range sessions {
		var c Count
		clear(sums)
		for i := 0; i < len(s); i += 2 {
			x, y := s[i], s[i+1]
			if x == Missing || y == Missing {
				continue
			}
			a.Confusion[x][y]++
			sums[1+x]++
			sums[1+q+y]++
			if c.N++; x == y {
				c.K++
			}
		}
		if c.N > 0 {
			sums[0] = float64(c.K)
			j.add(sums)
			clusters = append(clusters, c)
			a.N, a.Agree = a.N+c.N, a.Agree+c.K
		}
	}
	a.Sessions, a.Percent, a.Alpha = len(clusters), Pooled(clusters), Alpha(sessions, 2, q)
	a.Kappa, a.AC1 = a.Alpha, Undefined(NoData) // kappa is undefined exactly when alpha is
	if a.N == 0 {
		return a
	}

	w := float64(a.N) / float64(a.Sessions)
	agreeing, disagreeing := filled(j.width, w/float64(q)), filled(j.width, w/float64(q))
	agreeing[0], disagreeing[0] = w, 0
	coefficient := func(chance func(row, column float64) float64) Figure {
		return j.interval(agreeing, disagreeing, func(sums []float64) float64 {
			var n, pe float64
			for _, total := range sums[1 : 1+q] {
				n += total
			}
			for label := range q {
				pe += chance(sums[1+label]/n, sums[1+q+label]/n)
			}
			return (sums[0]/n - pe) / (1 - pe)
		})
	}
	if a.Alpha.Defined() {
		a.Kappa = coefficient(func(r, c float64) float64 { return r * c })
	}
	if a.AC1 = Undefined(OneLabel); q > 1 {
		a.AC1 = coefficient(func(r, c float64) float64 { return (r + c) / 2 * (1 - (r+c)/2) / float64(q-1) })
	}
	return a
}

// PerLabel gives each label's precision and recall, with the rater of the
// table's rows as the reference.
func PerLabel(confusion [][]int) (precision, recall []Figure) {
	for i, row := range confusion {
		var inRow, inColumn int
		for k := range row {
			inRow, inColumn = inRow+row[k], inColumn+confusion[k][i]
		}
		precision, recall = append(precision, Wilson(Count{row[i], inColumn})), append(recall, Wilson(Count{row[i], inRow}))
	}
	return precision, recall
}

// Alpha is Krippendorff's nominal alpha, over items with at least two labels.
func Alpha(sessions []Ratings, raters, q int) Figure {
	j := disagreements(sessions, raters, q, 2)
	labels, reason := j.labelled()
	if reason != "" {
		return Undefined(reason)
	}
	s := float64(j.sessions())
	agreeing, disagreeing := filled(j.width, labels/(s*float64(q))), filled(j.width, labels/(s*float64(q)))
	agreeing[0], disagreeing[0] = 0, labels/s
	return j.interval(agreeing, disagreeing, func(sums []float64) float64 {
		l, squares := totals(sums[1:])
		return 1 - (l-1)*sums[0]/(l*l-squares)
	})
}

// Fleiss is Fleiss' kappa over the items that every rater labelled. It has no
// interval, so Low and High are its value.
func Fleiss(sessions []Ratings, raters, q int) Figure {
	j := disagreements(sessions, raters, q, max(2, raters))
	if _, reason := j.labelled(); reason != "" {
		return Undefined(reason)
	}
	l, squares := totals(j.total[1:])
	kappa := 1 - l*j.total[0]/(l*l-squares)
	return Figure{Value: kappa, Low: kappa, High: kappa}
}

// disagreements sums, for each session, the disagreement within its items and
// then how often each label was given, over items with at least least labels.
func disagreements(sessions []Ratings, raters, q, least int) *jackknife {
	j := &jackknife{width: 1 + q}
	sums, counts := make([]float64, j.width), make([]float64, q)
	for _, s := range sessions {
		clear(sums)
		kept := false
		for i := 0; i < len(s); i += raters {
			clear(counts)
			for _, label := range s[i : i+raters] {
				if label != Missing {
					counts[label]++
				}
			}
			if m, squares := totals(counts); m >= float64(least) {
				kept = true
				sums[0] += (m*m - squares) / (m - 1)
				for label, n := range counts {
					sums[1+label] += n
				}
			}
		}
		if kept {
			j.add(sums)
		}
	}
	return j
}

func totals(counts []float64) (sum, squares float64) {
	for _, n := range counts {
		sum, squares = sum+n, squares+n*n
	}
	return sum, squares
}

func filled(n int, x float64) []float64 {
	list := make([]float64, n)
	for i := range list {
		list[i] = x
	}
	return list
}

// A jackknife holds the same few sums for each session. A statistic without
// one session is the statistic of the total less that session's sums.
type jackknife struct {
	width int
	each  []float64
	total []float64
}

func (j *jackknife) sessions() int { return len(j.each) / j.width }

func (j *jackknife) add(sums []float64) {
	if j.total == nil {
		j.total = make([]float64, j.width)
	}
	j.each = append(j.each, sums...)
	for i, x := range sums {
		j.total[i] += x
	}
}

// labelled returns the number of labels in sums made by disagreements, or why
// chance agreement is undefined.
func (j *jackknife) labelled() (labels float64, reason string) {
	if j.total == nil {
		return 0, NoData
	}
	used := 0
	for _, n := range j.total[1:] {
		if labels += n; n > 0 {
			used++
		}
	}
	if used < 2 {
		return labels, OneLabel
	}
	return labels, ""
}

// interval pads the data with two imaginary sessions, so that perfect
// agreement on a few items doesn't get an interval of no width.
func (j *jackknife) interval(agreeing, disagreeing []float64, statistic func([]float64) float64) Figure {
	padded, rest := make([]float64, j.width), make([]float64, j.width)
	for i := range padded {
		padded[i] = j.total[i] + agreeing[i] + disagreeing[i]
	}
	var g, mean, spread float64
	for _, list := range [][]float64{j.each, agreeing, disagreeing} {
		for ; len(list) > 0; list = list[j.width:] {
			for i := range rest {
				rest[i] = padded[i] - list[i]
			}
			t := statistic(rest)
			g++
			step := t - mean // Welford's running variance
			mean += step / g
			spread += step * (t - mean)
		}
	}
	value, t, h := statistic(j.total), statistic(padded), z*math.Sqrt((g-1)/g*spread)
	return Figure{Value: value, Low: max(-1, min(value, t-h)), High: min(1, max(value, t+h))}
}
