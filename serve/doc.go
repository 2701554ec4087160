// Package serve is Tubular's HTTP service: samples, densities, scores, phase curves and latents of
// trained models, the radius and tube of an uploaded cloud, and the site.
// It keeps no state between requests, and neither trains nor writes files.
//
// Requests are read, checked and documented from the tags of the wire types, and not through huma. That library can
// neither take one field from a JSON body, a form or a bare file alike, nor name the field in every error, and it takes
// more processor time for each request.
//
// An upload joins its queue only once it has arrived, so one that stalls delays nobody. A long answer gives up its turn
// whenever it sends a part, so large requests go round in turn, and a slow reader holds memory but no core. The server
// keeps three threads for each core, so that a small request need not wait for a measurement's to become free.
package serve
