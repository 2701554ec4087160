package sectional

var Dbg string
var DbgFit float64
