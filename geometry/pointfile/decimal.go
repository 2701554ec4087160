package pointfile

import (
	"math"
	"math/bits"
)

// powersOfFive holds every one that fits in 64 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for k := 1; k < len(powers); k++ {
		powers[k] = 5 * powers[k-1]
	}
	return powers
}()

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// mostDigits is the number of decimal digits that always fit in 64 bits.
const mostDigits = 19

// scanDecimal reads the number that starts at a place in the text, and returns the place after it.
// It takes those that programs write, of up to 19 significant digits, in a fraction of strconv's time
// and to the same bit. For anything else, end is the start.
func scanDecimal(text string, start int, mark byte) (value float64, kind cellKind, end int) {
	if start == len(text) {
		return 0, 0, start
	}
	// Signs come at random, so they must not cause a branch.
	minus := int((uint32(text[start]^'-') - 1) >> 31)
	first := start + minus
	digits, end := takeDigits(0, text, first)
	count, places := end-first, 0
	if count == 0 {
		return 0, 0, start
	}
	if end < len(text) && text[end] == mark {
		fraction := end + 1
		digits, end = takeDigits(digits, text, fraction)
		kind, places = decimalCell, end-fraction
	}
	sign := float64(1 - 2*minus)
	if count+places < len(powersOfTen) && (end == len(text) || text[end] != 'e') {
		// Both are exact as floats.
		return float64(int64(digits)) / (sign * powersOfTen[places]), kind, end
	}
	if count += places; count > mostDigits && count-leadingZeros(text[first:end], mark) > mostDigits {
		return 0, 0, start
	}
	if kind == decimalCell {
		exponent, length := scanExponent(text[end:])
		places, end = places-exponent, end+length
	}
	if places < 0 || places >= len(powersOfFive) {
		return 0, 0, start
	}
	return sign * overPowerOfTen(digits, places), kind, end
}

// scanExponent reads a leading exponent of the form e-07 or e+07. Its length is 0 if there is none.
func scanExponent(text string) (exponent, length int) {
	if len(text) < 4 || text[0] != 'e' {
		return 0, 0
	}
	switch digits, end := takeDigits(0, text[:4], 2); {
	case end == 4 && text[1] == '-':
		return -int(digits), 4
	case end == 4 && text[1] == '+':
		return int(digits), 4
	}
	return 0, 0
}

// takeDigits appends the digits at a place in the text to a number, and returns the place after them.
func takeDigits(number uint64, text string, at int) (uint64, int) {
	for ; uint(at) < uint(len(text)); at++ {
		digit := uint64(text[at]) - '0'
		if digit > 9 {
			break
		}
		number = 10*number + digit
	}
	return number, at
}

// leadingZeros counts the zeros before a number's first other digit.
func leadingZeros(number string, mark byte) (zeros int) {
	for i := 0; i < len(number) && (number[i] == '0' || number[i] == mark); i++ {
		if number[i] == '0' {
			zeros++
		}
	}
	return zeros
}

// overPowerOfTen is digits / 10^places = digits / 5^places / 2^places, correctly rounded. The
// quotient is taken to 62 or 63 bits, and the last is set if it is inexact, so it rounds only once.
func overPowerOfTen(digits uint64, places int) float64 {
	up, down := bits.LeadingZeros64(digits|1), bits.LeadingZeros64(powersOfFive[places]|1)
	dividend := digits << up
	quotient, remainder := bits.Div64(dividend>>2, dividend<<62, powersOfFive[places]<<down)
	const bias, fractionBits = 1023, 52
	scale := math.Float64frombits(uint64(bias+down-up-62-places) << fractionBits)
	return float64(int64(quotient|min(remainder, 1))) * scale
}
