function results = add_check(rows, columns)
%ADD_CHECK Compare add_mex with the plain formula, and time both.
%   add_check(rows, columns) takes another size than 1080-by-1920.
if nargin < 1
  rows = 1080;
end
if nargin < 2
  columns = 1920;
end
fprintf('add_mex on the %s, %d-by-%d\n', gtune_mex('device'), rows, columns);
disp('uint8 saturates at 255, as its + does.');
results = [];
for type = {'uint8', 'single', 'double'}
  a = cast(255 * rand(rows, columns), type{1});
  b = cast(255 * rand(rows, columns), type{1});
  results = [results; gtune_compare(type{1}, @() add_mex(a, b), @() a + b, 0)]; %#ok<AGROW>
end
end
