treatedAs: failed-call
underIgnore: admitted
file: pkg/admission/plugin/webhook/request/admissionreview.go
function: VerifyAdmissionResponse
