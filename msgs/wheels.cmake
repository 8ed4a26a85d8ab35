# Finds the prefix of the ROS 2 wheels, and drops an include path left from the machine that built them.
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND "${Python3_EXECUTABLE}" -c
  "import ament_package as a, pathlib; print(pathlib.Path(a.__file__).parents[4], end='')"
  OUTPUT_VARIABLE _ros COMMAND_ERROR_IS_FATAL ANY)
list(PREPEND CMAKE_PREFIX_PATH "${_ros}")
set(ENV{AMENT_PREFIX_PATH} "${_ros}")

function(_fix_wheel_includes)
  get_directory_property(targets IMPORTED_TARGETS)
  list(FILTER targets INCLUDE REGEX "__rosidl_generator_py$")
  set_property(TARGET ${targets} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
endfunction()
cmake_language(DEFER CALL _fix_wheel_includes)
