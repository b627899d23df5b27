# senseshift change model=ppmi_svd
_target_: senseshift.change.models.ppmi_svd.PpmiSvd
dim: 300
window: 5
min_count: 5
context_exponent: 0.75  # smooths the context counts
singular_exponent: 0.5  # the power of the singular values in the vectors
