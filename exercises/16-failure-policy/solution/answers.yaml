downFail: failed
downIgnore: admitted
throwsIgnore: denied
throwsFailOpen: admitted
downFailOpen: failed
