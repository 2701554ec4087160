package main

import (
	"fmt"
	"strings"
)

// printHeader starts a Markdown table.
func printHeader(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

// printRow adds a row to the table, with floating-point numbers to three digits.
func printRow(cells ...any) {
	for _, cell := range cells {
		switch number, isFloat := cell.(float64); {
		case isFloat && number >= 1000:
			fmt.Printf("| %.0f ", number)
		case isFloat:
			fmt.Printf("| %.3g ", number)
		default:
			fmt.Printf("| %v ", cell)
		}
	}
	fmt.Println("|")
}
