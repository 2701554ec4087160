// Command write saves the site as static files, in the new folder that its one argument names.
package main

import (
	"log"
	"os"

	"github.com/tubular/tubular/site"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./site/write FOLDER")
	}
	if err := os.CopyFS(os.Args[1], site.Files(site.Static)); err != nil {
		log.Fatal(err)
	}
}
