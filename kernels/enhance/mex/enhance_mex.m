function varargout = enhance_mex(varargin)
%ENHANCE_MEX Rounds of a filter, and then a tone curve.
%   out = enhance_mex(image, rounds, curve, filter, border); all but IMAGE are
%   optional.
%
%   ROUNDS is 10 by default, and each rounds to uint8.
%   CURVE is 'equalize' (the default; OpenCV's rule, for each page), 'stretch',
%   a gamma, or the 256 levels that 0 to 255 become.
%   FILTER is as for conv2, or [] for the mean of five pixels.
%   BORDER is 'wrap' (the default), 'zero', 'replicate' or 'symmetric'.
%
%   IMAGE is uint8, or a handle from gtune_mex. Each page is an image.
%
%   See also ENHANCE_CHECK, GTUNE_MEX.
error('gtune:unbuilt', 'enhance_mex is not built yet; run gtune_build');
end
