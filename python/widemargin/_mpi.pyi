functions: object
IS_OPEN_MPI: bool
