"""`python -m drone_autonomy` is the same as `drone-autonomy`."""

from drone_autonomy.cli import main

if __name__ == "__main__":
    main()
