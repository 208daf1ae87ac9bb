function varargout = add_mex(varargin)
%ADD_MEX The sum of two images.
%   c = add_mex(a, b) is a + b. uint8 saturates at 255.
%
%   A and B are uint8, single or double, and of one class and size. If either
%   is a handle from gtune_mex, so is C.
%
%   See also ADD_CHECK, GTUNE_MEX.
error('gtune:unbuilt', 'add_mex is not built yet; run gtune_build');
end
