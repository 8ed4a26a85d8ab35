"""The EARS language, the machine that executes it, and the checker that proves it safe."""
