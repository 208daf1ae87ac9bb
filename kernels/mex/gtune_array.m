classdef gtune_array < handle
  %GTUNE_ARRAY An array on the card, as gtune_mex('upload', image) gives it.
  %   Its memory is freed with the last variable that holds it.
  %
  %   See also GTUNE_MEX.

  properties (SetAccess = private, Transient)
    id
  end

  methods
    function x = gtune_array(id)
      if nargin > 0
        x.id = id;
      end
    end

    function delete(x)
      gtune_mex('forget', x.id);
    end

    function image = gather(x)
      image = gtune_mex('download', x);
    end

    function varargout = size(x, varargin)
      [~, sides] = gtune_mex('locate', x);
      sides(end + 1:max([nargout, varargin{:}])) = 1;
      if nargin > 1
        sides = sides([varargin{:}]);
      end
      if nargout <= 1
        varargout = {sides};
      else
        varargout = num2cell([sides(1:nargout - 1), prod(sides(nargout:end))]);
      end
    end

    function disp(x)
      [~, sides, type] = gtune_mex('locate', x);
      sides = sprintf('%dx', sides);
      fprintf('  %s %s on the %s\n', sides(1:end - 1), type, gtune_mex('device'));
    end
  end
end
