"""Plants seeded faults in ports, and checks that `opferry compare` names each one's function."""
