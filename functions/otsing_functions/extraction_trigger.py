from otsing_functions.steps import start_steps

start_extraction = start_steps  # until its caller has switched
