# The conformance specs that cannot pass. `make conformance` fails on any other failure, and if one of these passes.
#
#   spec    its full name, as the run prints it
#   fails   where: through a `control-plane` hub, through a `cluster` hub, or even on the rig's `node`
#   reason  why it cannot hold across two clusters, or on the rig
