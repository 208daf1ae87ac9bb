// How a family is called from C, MATLAB, Python and the file tool. Export generates all four from this
// record. The members that hold code are C++ in the namespace gtune::library; the .in files in tuner/export
// show where each goes.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "db/records/run.hpp"
#include "kernels/launch_list.hpp"
#include "kernels/setting.hpp"

namespace gtune {

struct Interface {
  /// An input or an output. By default it is an image of the caller's size and type.
  struct Buffer {
    std::string name;
    BufferRole role = BufferRole::kIn;
    std::string type = "pixel_of(images)";                ///< Code.
    std::string shape = "{images.width, images.height}";  ///< Code.
    std::string help;
  };

  /// A setting as a caller passes it. The family's Setting of this name gives its default and its values.
  struct Argument {
    std::string name;
    std::string c_type = "int";  ///< Empty if `create` has no parameter for it.
    std::string c_name;          ///< Defaults to `name`. Python uses `python_name`, with the same default.
    std::vector<std::string> c_constants;  ///< For a choice that C passes as an enumerator.
    std::string c_help;
    bool is_flag = false;      ///< It is 0 or 1.
    bool is_required = false;  ///< It has no default.
    /// Code that reads the gtune_value `value`, if it is no integer, flag or choice. It applies the default
    /// too.
    std::string reader;
    std::string python_name;
    std::string python_type;     ///< Needed with a `reader`.
    std::string tool_converter;  ///< Code that makes a SettingValue of `workload`, if the library needs one.
    bool is_array = false;       ///< The tool reads it from a .npy file, and C passes its address.
    std::string inferred;        ///< Code that finds it in the layouts `inputs`. Only C callers then pass it.
    std::optional<Setting> setting;  ///< For an argument that is not among the family's settings.
  };

  /// What `create` takes first. By default that is gtune_images.
  struct Extent {
    std::string c_type = "gtune_images";
    std::string c_name = "images";
    std::string from_arrays = "images_of(inputs[0], device)";  ///< Code.
    std::string checks =
        R"(require(runtime::is_valid_size(images.width, images.height), "width and height must be from 1 to 2^30");)";
  };

  struct C {
    std::string types;  ///< Declarations for the header.
    std::string create_help;
    /// If set, `create` takes this one struct in place of the arguments.
    std::string struct_type;
    std::string struct_name;
    std::string struct_from_arguments;  ///< Code.
  };

  struct Matlab {
    std::string help;   ///< After its first line.
    std::string hooks;  ///< Code that sets the hooks of the mex::Gateway `gateway`.
    std::string check;  ///< The body of NAME_check.m. It sets `results` from `rows` and `columns`.
    std::string check_functions;
    std::string refusal;  ///< Why there can be no MEX file.
  };

  std::string name;  ///< Defaults to the family's.
  std::string summary;
  std::vector<Buffer> buffers{{"image"}, {"out", BufferRole::kOut}};
  std::vector<Argument> arguments;
  Extent extent;

  std::vector<std::string> includes;  ///< For the code below. The source files of these headers go with them.
  std::string checks;                 ///< Statements that refuse what the kernels cannot do.
  std::string problem_type;
  std::string problem;  ///< The initialiser of `problem`, from the extent and the arguments.
  /// A statement that returns the CpuWork for `problem` on `threads` threads. Empty if there is no CPU
  /// version.
  std::string cpu;
  /// Statements that return the shared Plan for `images`, `problem` and the type `Pixel`.
  std::string gpu;

  C c;
  Matlab matlab;
  std::string python_help;

  bool takes_images = true;  ///< If not, the tool takes only arrays, and `problem.buffers` has their shapes.
  bool gives_numbers = false;  ///< The tool writes the output as a table, and not as an image.
  std::vector<std::string> tool_includes;
  std::vector<std::string> tool_sources;  ///< The parts of the CPU version that those need.
  std::string tool_settings;              ///< Code for the Settings that read free text.
  std::string tool_adapted;               ///< Code.

  // The rest is for a family whose kernels have no Plan.

  /// Generated files and the user's own, by their paths in the library's folder. `src/glue/gpu.cpp` must be
  /// one.
  std::map<std::string, std::string> files;
  std::string cmake;  ///< Commands that build what that file needs.
  /// If set, it gives the whole record, which then depends on the winners. It throws InputError.
  std::function<Interface(const std::vector<Winner>&, const std::vector<SizeCheck>&)> for_winners;
};

}  // namespace gtune
