function result = gtune_compare(label, fast, plain, tolerance)
%GTUNE_COMPARE Check a MEX call against its plain formula, and time both.
%   FAST and PLAIN are functions of no arguments. It is an error if their
%   results differ in class or size, or by more than TOLERANCE.
got = fast();
expected = plain();
if ~isequal(size(got), size(expected)) || ~strcmp(class(got), class(expected))
  error('gtune:mismatch', '%s: the results differ in size or class', label);
end
differences = abs(double(got(:)) - double(expected(:)));
result = struct('label', label, 'difference', max(differences), ...
                'mex_us', median_us(fast), 'plain_us', median_us(plain));
if ~all(differences <= tolerance)
  error('gtune:mismatch', '%s: the results differ by %g, and may by %g', label, result.difference, tolerance);
end
fprintf('%-24s differs by %-8.2g (at most %-7.2g) %9.0f us, plain %9.0f us\n', ...
        label, result.difference, tolerance, result.mex_us, result.plain_us);
end

function time = median_us(call)
% The comparison was the warm-up.
times = [];
while numel(times) < 3 || (numel(times) < 25 && sum(times) < 0.2)
  start = tic;
  [~] = call();
  times(end + 1) = toc(start); %#ok<AGROW>
end
time = 1e6 * median(times);
end
