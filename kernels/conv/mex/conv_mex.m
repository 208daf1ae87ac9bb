function varargout = conv_mex(varargin)
%CONV_MEX 2-D convolution.
%   out = conv_mex(image, filter) is conv2(image, filter, 'same') in the image's
%   class. uint8 is summed in single precision, rounded and saturated.
%
%   conv_mex(image, filter, border) takes 'zero', 'replicate', 'wrap' (or
%   'circular') or 'symmetric', as padarray does.
%
%   IMAGE is uint8, single or double, or a handle from gtune_mex. Each page is an image.
%
%   See also CONV_CHECK, GTUNE_MEX.
error('gtune:unbuilt', 'conv_mex is not built yet; run gtune_build');
end
