function varargout = reduce_mex(varargin)
%REDUCE_MEX The sum, minimum or maximum of each page.
%   out = reduce_mex(image, op) is 1-by-1-by-pages. OP is 'sum' (the default),
%   'min' or 'max'. A sum of uint8 is uint64. Any NaN gives NaN.
%
%   reduce_mex(image, 'sum', 'deterministic') gives the same bits in every run.
%
%   IMAGE is uint8, single or double, or a handle from gtune_mex. Each page is an image.
%
%   See also REDUCE_CHECK, GTUNE_MEX.
error('gtune:unbuilt', 'reduce_mex is not built yet; run gtune_build');
end
