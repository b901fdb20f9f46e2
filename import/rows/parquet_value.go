package rows

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"candor/import/jsonscan"
	"candor/sessions"
)

// writeLeaf writes a value as the column's type says that it is meant.
func (p *Parquet) writeLeaf(f *field, v parquet.Value) {
	_, isDecimal := f.LogicalType.Value.(*format.DecimalType)
	switch kind := v.Kind(); {
	case v.IsNull():
		p.out.Null()
	case isDecimal || f.converted(deprecated.Decimal):
		p.out.RawStr(decimalText(v, int(f.Scale.V)))
	case kind == parquet.Boolean:
		p.out.Bool(v.Boolean())
	case kind == parquet.Float:
		p.writeFloat(float64(v.Float()), 32)
	case kind == parquet.Double:
		p.writeFloat(v.Double(), 64)
	case kind == parquet.Int96: // a time, as nanoseconds and a Julian day
		const julian1970 = 2440588
		n := v.Int96()
		p.writeTime(time.Unix((int64(n[2])-julian1970)*86400, int64(n[1])<<32|int64(n[0])), time.RFC3339Nano)
	case kind == parquet.Int32 || kind == parquet.Int64:
		p.writeInteger(f, v)
	default:
		p.writeBytes(f, v.ByteArray())
	}
}

func (p *Parquet) writeFloat(x float64, bits int) {
	switch {
	case math.IsNaN(x):
		p.out.Null()
	case math.IsInf(x, 1):
		p.out.Str("Infinity")
	case math.IsInf(x, -1):
		p.out.Str("-Infinity")
	default:
		p.out.RawStr(strconv.FormatFloat(x, 'g', -1, bits))
	}
}

func (p *Parquet) writeTime(t time.Time, layout string) { p.out.Str(t.UTC().Format(layout)) }

func (p *Parquet) writeInteger(f *field, v parquet.Value) {
	n := v.Int64()
	if v.Kind() == parquet.Int32 {
		n = int64(v.Int32())
	}
	stamp, _ := f.LogicalType.Value.(*format.TimestampType)
	integer, _ := f.LogicalType.Value.(*format.IntType)
	_, isDate := f.LogicalType.Value.(*format.DateType)
	unsigned := integer != nil && !integer.IsSigned || f.converted(deprecated.Uint32) || f.converted(deprecated.Uint64)
	var unit time.Duration
	switch {
	case stamp != nil && stamp.Unit.Value != nil:
		unit = stamp.Unit.Value.Duration()
	case f.converted(deprecated.TimestampMillis):
		unit = time.Millisecond
	case f.converted(deprecated.TimestampMicros):
		unit = time.Microsecond
	}
	switch {
	case unit != 0:
		perSecond := int64(time.Second / unit)
		p.writeTime(time.Unix(n/perSecond, n%perSecond*int64(unit)), time.RFC3339Nano)
	case isDate || f.converted(deprecated.Date):
		p.writeTime(time.Unix(n*86400, 0), time.DateOnly)
	case unsigned && v.Kind() == parquet.Int32:
		p.out.UInt32(v.Uint32())
	case unsigned:
		p.out.UInt64(v.Uint64())
	default:
		p.out.Int64(n)
	}
}

func (p *Parquet) writeBytes(f *field, b []byte) {
	_, isUUID := f.LogicalType.Value.(*format.UUIDType)
	_, isJSON := f.LogicalType.Value.(*format.JsonType)
	_, isText := f.LogicalType.Value.(*format.StringType)
	_, isHalf := f.LogicalType.Value.(*format.Float16Type)
	switch {
	case !p.makeRoom(len(b)):
		p.out.Null()
	case isUUID && len(b) == 16:
		p.out.Str(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
	case isHalf && len(b) == 2:
		p.writeFloat(halfFloat(uint16(b[1])<<8|uint16(b[0])), 32)
	case (isJSON || f.converted(deprecated.Json)) && json.Valid(b):
		p.out.Raw(b)
	case isText || f.converted(deprecated.UTF8) || utf8.Valid(b): // text that is not UTF-8 has its row rejected
		p.out.ByteStr(b)
	default:
		p.out.Str(sessions.FilePlaceholder)
	}
}

func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN()
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}

// decimalText writes a whole number that has scale digits after its point.
func decimalText(v parquet.Value, scale int) string {
	n := big.NewInt(v.Int64())
	switch v.Kind() {
	case parquet.Int32:
		n.SetInt64(int64(v.Int32()))
	case parquet.ByteArray, parquet.FixedLenByteArray:
		b := v.ByteArray()
		b = b[:min(len(b), 64)]
		n.SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 { // two's complement
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	if scale <= 0 {
		return n.String()
	}
	return jsonscan.ShortNumber(fmt.Sprintf("%de-%d", n, scale))
}
