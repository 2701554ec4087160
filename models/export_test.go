package models

// These let the tests outside the package, which can import the kinds, see inside it.
const MostFolderBytes = mostFolderBytes

var Exists, ParseManifest, Openers = exists, parseManifest, openers
