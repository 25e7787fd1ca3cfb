// Each Node that a test starts would parse these certificates first, and no test needs them.
export default function setup() {
  delete process.env.NODE_EXTRA_CA_CERTS;
}
