//go:build !js

package moreformats

import (
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tubular/tubular/geometry/pointfile"
)

// mostFixedBytes is the size of the widest decimal.
const mostFixedBytes = 32

// A setter puts a value that is not null into a cell.
type setter func(grid *pointfile.Grid, row, column int, value parquet.Value) error

// logicalType is nil for a column that is only what its physical type says.
func logicalType(column *parquet.Column) format.LogicalTypeValue {
	if logical := column.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func holdsFractions(column *parquet.Column) bool {
	switch logicalType(column).(type) {
	case *format.Float16Type, *format.DecimalType:
		return true
	}
	return column.Type().Kind() == parquet.Float || column.Type().Kind() == parquet.Double
}

func holdsNumbers(column *parquet.Column) bool {
	moment, _ := newTimeReader(column)
	kind := column.Type().Kind()
	return holdsFractions(column) || moment == nil && (kind == parquet.Int32 || kind == parquet.Int64)
}

// newTimeReader returns a nil function unless the column holds dates or times.
func newTimeReader(column *parquet.Column) (func(parquet.Value) time.Time, timeStyle) {
	inUnits := func(unit time.Duration) func(parquet.Value) time.Time {
		return func(value parquet.Value) time.Time { return afterEpoch(integer(value), unit) }
	}
	switch logical := logicalType(column).(type) {
	case *format.DateType:
		return inUnits(day), timeStyle{}
	case *format.TimeType:
		return inUnits(logical.Unit.Value.Duration()), timeStyle{isClock: true}
	case *format.TimestampType:
		return inUnits(logical.Unit.Value.Duration()), timeStyle{isUTC: logical.IsAdjustedToUTC}
	}
	if column.Type().Kind() != parquet.Int96 {
		return nil, timeStyle{}
	}
	// Spark and Impala write the nanoseconds of the day, and then the Julian day.
	const julianEpoch = 2_440_588
	return func(value parquet.Value) time.Time {
		words := value.Int96()
		return afterEpoch(int64(words[2])-julianEpoch, day).Add(time.Duration(words[1])<<32 | time.Duration(words[0]))
	}, timeStyle{}
}

func integer(value parquet.Value) int64 {
	if value.Kind() == parquet.Int32 {
		return int64(value.Int32())
	}
	return value.Int64()
}

func asText(text func(parquet.Value) string) setter {
	return func(grid *pointfile.Grid, row, column int, value parquet.Value) error {
		return grid.SetText(row, column, text(value))
	}
}

func asFloat(number func(parquet.Value) float64) setter {
	return func(grid *pointfile.Grid, row, column int, value parquet.Value) error {
		grid.SetFloat(row, column, number(value))
		return nil
	}
}

// newSetter returns nil for a column that holds neither numbers, text nor times.
func newSetter(column *parquet.Column, isList bool, timeLayout string) setter {
	if column.Type().Kind() == parquet.FixedLenByteArray && column.Type().Length() > mostFixedBytes {
		return nil
	}
	if moment, _ := newTimeReader(column); moment != nil {
		return asText(func(value parquet.Value) string { return moment(value).Format(timeLayout) })
	}
	switch logical := logicalType(column).(type) {
	case *format.StringType, *format.EnumType:
		return asText(func(value parquet.Value) string { return string(value.ByteArray()) })
	case *format.UUIDType:
		return asText(func(value parquet.Value) string { return uuidText(value.ByteArray()) })
	case *format.NullType:
		return asText(func(parquet.Value) string { return "" })
	case *format.DecimalType:
		return asFloat(func(value parquet.Value) float64 { return decimal(value, int(logical.Scale)) })
	case *format.Float16Type:
		decode := pointfile.ArrayHeader{Type: "<f2"}.Decoder()
		return asFloat(func(value parquet.Value) float64 { return decode(value.ByteArray()) })
	case *format.IntType:
		if !logical.IsSigned {
			return setParquetUnsigned
		}
	}
	switch column.Type().Kind() {
	case parquet.Boolean:
		return asText(func(value parquet.Value) string { return truth(value.Boolean()) })
	case parquet.Int32, parquet.Int64:
		return func(grid *pointfile.Grid, row, column int, value parquet.Value) error {
			grid.SetInteger(row, column, integer(value))
			return nil
		}
	case parquet.Double:
		return asFloat(parquet.Value.Double)
	case parquet.Float:
		if isList {
			return asFloat(func(value parquet.Value) float64 { return float64(value.Float()) })
		}
		return func(grid *pointfile.Grid, row, column int, value parquet.Value) error {
			setSingle(grid, row, column, value.Float())
			return nil
		}
	default:
		return nil
	}
}

func setParquetUnsigned(grid *pointfile.Grid, row, column int, value parquet.Value) error {
	if value.Kind() == parquet.Int32 {
		return setUnsigned(grid, row, column, uint64(value.Uint32()))
	}
	return setUnsigned(grid, row, column, value.Uint64())
}

func uuidText(id []byte) string {
	digits := hex.EncodeToString(id)
	return digits[:8] + "-" + digits[8:12] + "-" + digits[12:16] + "-" + digits[16:20] + "-" + digits[20:]
}

// decimal reads a whole number, which in bytes is big-endian two's complement, and divides it by 10^scale.
func decimal(value parquet.Value, scale int) float64 {
	whole := new(big.Int)
	if value.Kind() == parquet.Int32 || value.Kind() == parquet.Int64 {
		whole.SetInt64(integer(value))
	} else {
		data := value.ByteArray()
		if len(data) > mostFixedBytes {
			return math.Inf(1)
		}
		whole.SetBytes(data)
		if len(data) > 0 && data[0] >= 0x80 {
			whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
		}
	}
	number, _ := strconv.ParseFloat(whole.String()+"e"+strconv.Itoa(-scale), 64)
	return number
}
