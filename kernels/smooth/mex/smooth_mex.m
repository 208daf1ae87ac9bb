function varargout = smooth_mex(varargin)
%SMOOTH_MEX Rounds of the mean of each pixel and its four neighbours.
%   out = smooth_mex(image, rounds) wraps at the edges. ROUNDS is 10 by default.
%
%   For uint8 a round is uint8(double sum / 5).
%   smooth_mex(image, rounds, 'matlab') instead does as (a + b + c + d + e) / 5
%   does on uint8: the sum stops at 255, so no pixel is above 51.
%
%   IMAGE is uint8, single or double, or a handle from gtune_mex. Each page is an image.
%
%   See also SMOOTH_CHECK, GTUNE_MEX.
error('gtune:unbuilt', 'smooth_mex is not built yet; run gtune_build');
end
