// The rule of ../memory-limit, in Go's standard library alone. In this folder, run:
//
//	hooklab dev --exec "go run ." --config manifests.yaml
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"
)

// An UPDATE carries the old and the new object, each of up to 3 MiB.
const largestReview = 7 << 20

type container struct {
	Name      string
	Resources struct{ Limits map[string]string }
}

type pod struct {
	Spec struct{ InitContainers, Containers []container }
}

type status struct {
	Code    int    `json:"code"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

type response struct {
	UID     string  `json:"uid"`
	Allowed bool    `json:"allowed"`
	Status  *status `json:"status,omitempty"`
}

func offences(p pod) []string {
	var found []string
	for _, c := range append(p.Spec.InitContainers, p.Spec.Containers...) {
		if c.Resources.Limits["memory"] == "" {
			found = append(found, fmt.Sprintf("container %q has no memory limit", c.Name))
		}
	}
	return found
}

func validatePods(w http.ResponseWriter, r *http.Request) {
	var review struct {
		APIVersion string
		Request    struct {
			UID    string
			Object pod
		}
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, largestReview)).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	answer := response{UID: review.Request.UID, Allowed: true}
	if found := offences(review.Request.Object); len(found) > 0 {
		answer.Allowed = false
		answer.Status = &status{Code: http.StatusForbidden, Reason: "Forbidden", Message: strings.Join(found, "; ")}
	}
	w.Header().Set("Content-Type", "application/json")
	reply := map[string]any{"apiVersion": review.APIVersion, "kind": "AdmissionReview", "response": answer}
	if err := json.NewEncoder(w).Encode(reply); err != nil {
		log.Print(err)
	}
}

func main() {
	http.HandleFunc("POST /validate-pods", validatePods)
	// In a Pod, set LISTEN_HOST to 0.0.0.0.
	address := cmp.Or(os.Getenv("LISTEN_HOST"), "127.0.0.1") + ":" + cmp.Or(os.Getenv("PORT"), "8443")
	server := http.Server{Addr: address, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServeTLS(os.Getenv("TLS_CERT_FILE"), os.Getenv("TLS_KEY_FILE")))
}
