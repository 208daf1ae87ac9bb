function results = smooth_check(rows, columns)
%SMOOTH_CHECK Compare smooth_mex with the plain formula, and time both.
%   smooth_check(rows, columns) takes another size than 1080-by-1920.
if nargin < 1
  rows = 1080;
end
if nargin < 2
  columns = 1920;
end
fprintf('smooth_mex on the %s, %d-by-%d\n', gtune_mex('device'), rows, columns);
disp('uint8 is summed in full and rounded to nearest. With ''matlab'' the sum stops at 255, as uint8 + does.');
image = rand(rows, columns);
singles = single(image);
bytes = uint8(255 * image);
dim = bytes / 4;
results = [
  gtune_compare('uint8, rounded', @() smooth_mex(bytes, 10), @() plain(bytes, @double), 0)
  gtune_compare('uint8, matlab', @() smooth_mex(dim, 10, 'matlab'), @() plain(dim, @uint8), 0)
  gtune_compare('single', @() smooth_mex(singles, 10), @() plain(singles, @single), 14 * eps('single'))
  gtune_compare('double', @() smooth_mex(image, 10), @() plain(image, @double), 14 * eps)];
end

function x = plain(x, summed_as)
for turn = 1:10
  x = cast(five(summed_as(x)) / 5, class(x));
end
end

function total = five(x)
total = x + circshift(x, 1, 1) + circshift(x, -1, 1) + circshift(x, 1, 2) + circshift(x, -1, 2);
end
