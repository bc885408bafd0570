# The study's primary outcome, from the files beside this script. It needs only base R.
#
#     Rscript analysis.R
#
# It prints each arm and each contrast as CSV, with the estimate and interval of Crucible's report.

# The frozen plan. The control arm is first.
# PLAN

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."

read <- function(name) {
  lines <- readLines(file.path(folder, name), encoding = "UTF-8")
  lines[1] <- sub("^[^p]*", "", lines[1], useBytes = TRUE) # The byte-order mark.
  rows <- read.csv(text = lines, colClasses = "character", na.strings = "", encoding = "UTF-8")
  rows[] <- lapply(rows, function(cells) sub("^'", "", cells)) # The guard against spreadsheets.
  rows
}

people <- read("participants.csv")
people <- people[order(people$participant, method = "radix"), ]

# ---- Each participant's sum and count in each cell ----

tally <- function(participant, cell, value, cells) {
  by <- list(factor(participant, people$participant), factor(cell, cells))
  list(
    sum = tapply(as.numeric(value), by, sum, default = 0),
    count = tapply(as.numeric(value), by, length, default = 0)
  )
}

if (grepl("_rate", primary)) {
  events <- read("events.csv")
  post <- paste(events$participant, events$post)
  matched <- rev(which(events$kind == "would_badge"))
  matched <- matched[!duplicated(post[matched])]
  if (grepl("_false$", primary)) matched <- matched[toupper(events$verdict[matched]) %in% c("FALSE", "MISLEADING")]
  acted <- post[events$kind == sub("_.*", "", primary)]
  if (!length(acted)) stop("Nobody has logged the act that the primary outcome counts.")
  tallies <- tally(events$participant[matched], rep("all", length(matched)), post[matched] %in% acted, "all")
} else {
  ratings <- read("ratings.csv")
  for (column in c("rating", "share")) ratings[[column]] <- (as.numeric(ratings[[column]]) - 1) / 6
  ratings$expert <- as.numeric(ratings$expert)
  later <- ratings[ratings$phase == "follow_up", ]
  after <- if (primary == "persistence") {
    later[later$wave %in% tail(intersect(waves, later$wave), 1), ]
  } else {
    ratings[ratings$phase == "post", ]
  }
  before <- ratings[ratings$phase == "pre", ]
  after$before <- before$rating[match(paste(after$participant, after$claim), paste(before$participant, before$claim))]
  after$toward <- abs(after$before - after$expert) - abs(after$rating - after$expert)

  if (primary == "convergence") {
    if (!length(camps)) {
      sizes <- table(people$camp)
      camps <- names(sizes)[order(-sizes, tolower(names(sizes)), method = "radix")][1:2]
    }
    claims <- unique(after$claim)
    after <- after[after$camp %in% camps & !is.na(after$before), ]
    cell <- paste(after$claim, match(after$camp, camps))
    tallies <- tally(
      rep(after$participant, 2), c(paste(cell, "before"), paste(cell, "after")), c(after$before, after$rating),
      as.vector(outer(claims, c("1 before", "2 before", "1 after", "2 after"), paste))
    )
    # A gap is signed by the camp that believes the claim more, in all arms together.
    pooled <- lapply(tallies, function(each) matrix(colSums(each), ncol = 4))
    belief <- function(camp) rowSums(pooled$sum[, camp + c(0, 2), drop = FALSE]) / rowSums(pooled$count[, camp + c(0, 2), drop = FALSE])
    leaning <- ifelse(belief(1) >= belief(2), 1, -1)
  } else {
    value <- with(after, switch(primary,
      discernment = rating,
      sharing_discernment = share,
      discernment_change = ,
      belief_change = rating - before,
      toward_expert = ,
      persistence = toward,
      backfire = toward < -1e-9 & (rating - before) * (expert - before) < 0
    ))
    by_truth <- grepl("discernment", primary)
    cell <- if (by_truth) c("false", NA, "true")[sign(after$expert - 0.5) + 2] else rep("all", nrow(after))
    kept <- !is.na(value)
    tallies <- tally(after$participant[kept], cell[kept], value[kept], if (by_truth) c("true", "false") else "all")
  }
}

# The outcome, from the mean in each cell.
outcome <- function(means) {
  if (primary != "convergence") {
    return(if (length(means) == 2) means[[1]] - means[[2]] else means[[1]])
  }
  means <- matrix(means, ncol = 4)
  mean(((means[, 1] - means[, 2]) - (means[, 3] - means[, 4])) * leaning, na.rm = TRUE)
}

# The participants behind the outcome's thinnest part, which set its degrees of freedom.
fewest <- function(count) {
  part <- if (primary == "convergence") rep(rep(1:2, each = ncol(count) / 4), 2) else seq_len(ncol(count))
  min(sapply(unique(part), function(own) sum(rowSums(count[, part == own, drop = FALSE]) > 0)))
}

# ---- The report's own resamples ----
# They come from the generator wyrand. R has no 64-bit integers, so a number is a list of 16-bit digits.

digits <- function(hex) as.list(strtoi(substring(hex, c(13, 9, 5, 1), c(16, 12, 8, 4)), 16L))

multiply_add <- function(a, b, plus = list()) {
  total <- c(plus, rep(list(0), 8 - length(plus)))
  for (i in seq_along(a)) for (j in seq_along(b)) total[[i + j - 1]] <- total[[i + j - 1]] + as.numeric(a[[i]]) * b[[j]]
  for (i in 1:7) {
    carry <- floor(total[[i]] / 65536)
    total[[i]] <- total[[i]] - carry * 65536
    total[[i + 1]] <- total[[i + 1]] + carry
  }
  total
}

# The result draws so many numbers from 1 to n.
sampler <- function(seed) {
  made <- 0
  stock <- c()
  used <- 0
  take <- function(count) {
    if (used + count > length(stock)) {
      step <- made + seq_len(count + 20000)
      made <<- max(step)
      state <- multiply_add(digits("2d358dccaa6c78a5"), list(step %% 65536, step %/% 65536), digits(seed))[1:4]
      product <- multiply_add(state, Map(bitwXor, state, digits("8bb84b93962eacc9")))
      fresh <- bitwXor(product[[1]], product[[5]]) + 65536 * bitwXor(product[[2]], product[[6]])
      stock <<- c(stock[seq_along(stock) > used], fresh)
      used <<- 0
    }
    used <<- used + count
    stock[used - count + seq_len(count)]
  }
  function(count, n) {
    drawn <- c()
    while (length(drawn) < count) {
      scaled <- n * take(count - length(drawn))
      drawn <- c(drawn, (scaled %/% 2^32)[scaled %% 2^32 >= 2^32 %% n] + 1)
    }
    drawn
  }
}

# ---- Student's intervals for the arms, and Welch's for their contrasts ----

estimate <- function(arm, seed) {
  own <- lapply(tallies, function(each) each[people$arm == arm, , drop = FALSE])
  size <- nrow(own$sum)
  weighted <- function(times) outcome(crossprod(own$sum, times) / crossprod(own$count, times))
  n <- fewest(own$count)
  variance_of <- function(resample) {
    draw <- sampler(seed)
    again <- if (n >= 5) replicate(resamples, weighted(resample(draw))) else numeric()
    again <- again[is.finite(again)]
    if (length(again) >= 0.95 * resamples) var(again) else NA
  }
  variance <- variance_of(function(draw) tabulate(draw(size, size), size)) * n / (n - 1)

  # The arms were balanced within strata, so a contrast's error is from resamples within them (Rao and Wu, 1988).
  key <- do.call(paste, c(list(rep("in", size)), unname(people[people$arm == arm, strata, drop = FALSE]), sep = "\n"))
  key[table(key)[key] < 3] <- "small"
  groups <- split(seq_len(size), factor(key, unique(key)))
  within <- if (length(groups) > 1 && !is.na(variance)) variance_of(function(draw) {
    times <- numeric(size)
    for (members in groups) {
      k <- length(members)
      times[members] <- tabulate(draw(max(k - 1, 1), k), k) * k / max(k - 1, 1)
    }
    times
  })
  list(value = weighted(rep(1, size)), variance = variance, within = if (isTRUE(within > 1e-20)) within else variance, freedom = n - 1)
}

line <- function(arm, versus, value, variance, freedom, range = c(-Inf, Inf)) {
  error <- if (isTRUE(variance > 1e-20)) sqrt(variance) else NA
  reach <- if (is.na(error)) NA else qt(0.975, freedom) * error
  data.frame(
    measure = primary, arm, versus, estimate = value,
    low = max(value - reach, range[1]), high = min(value + reach, range[2]),
    p = if (is.na(versus) || is.na(error)) NA else 2 * pt(-abs(value) / error, freedom)
  )
}

found <- Map(estimate, arms, seeds)
range <- if (grepl("_rate|backfire", primary)) 0:1 else if (primary %in% c("discernment_change", "convergence")) c(-2, 2) else c(-1, 1)
results <- lapply(arms, function(arm) with(found[[arm]], line(arm, NA, value, variance, freedom, range)))
for (pair in if (length(arms) > 1) combn(arms, 2, simplify = FALSE)) {
  a <- found[[pair[2]]]
  b <- found[[pair[1]]]
  variance <- a$within + b$within
  freedom <- variance^2 / (a$within^2 / a$freedom + b$within^2 / b$freedom)
  results <- c(results, list(line(pair[2], pair[1], a$value - b$value, variance, freedom)))
}
results <- do.call(rbind, results)
results$p_adjusted <- p.adjust(results$p, "holm")
write.csv(results, row.names = FALSE, quote = FALSE, na = "")
