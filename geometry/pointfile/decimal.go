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

// parsePlain reads the cells that programs write, of up to 19 digits, in a fraction of strconv's
// time and to the same bit. It leaves every other cell to strconv.
func parsePlain(cell string, mark byte) (value float64, kind cellKind, ok bool) {
	sign := 1.0
	if cell[0] == '-' {
		cell, sign = cell[1:], -1
	}
	digits, rest := takeDigits(0, cell)
	if len(rest) == len(cell) {
		return 0, 0, false
	}
	places := 0
	if rest != "" && rest[0] == mark {
		fraction := rest[1:]
		digits, rest = takeDigits(digits, fraction)
		kind, places = decimalCell, len(fraction)-len(rest)
	}
	if kind == decimalCell && len(rest) == 4 && rest[0] == 'e' && (rest[1] == '-' || rest[1] == '+') {
		direction := rest[1]
		var exponent uint64
		if exponent, rest = takeDigits(0, rest[2:]); direction == '-' {
			places += int(exponent)
		} else {
			places -= int(exponent)
		}
	}
	if rest != "" || places < 0 || places >= len(powersOfFive) {
		return 0, 0, false
	}
	return sign * overPowerOfTen(digits, places), kind, true
}

// takeDigits appends the text's leading digits to a number, and stops before it could overflow.
func takeDigits(number uint64, text string) (uint64, string) {
	i := 0
	for ; i < len(text) && text[i]-'0' <= 9 && number < 1e18; i++ {
		number = 10*number + uint64(text[i]-'0')
	}
	return number, text[i:]
}

// overPowerOfTen is digits / 10^places = digits / 5^places / 2^places, correctly rounded. The
// quotient is taken to 63 or 64 bits, and the last is set if it is inexact, so it rounds only once.
func overPowerOfTen(digits uint64, places int) float64 {
	up, down := bits.LeadingZeros64(digits), bits.LeadingZeros64(powersOfFive[places])
	dividend := digits << up
	quotient, remainder := bits.Div64(dividend>>1, dividend<<63, powersOfFive[places]<<down)
	const bias, fractionBits = 1023, 52
	scale := math.Float64frombits(uint64(bias+down-up-63-places) << fractionBits)
	return float64(quotient|min(remainder, 1)) * scale
}
