(** * Bayes' rule *)

Definition evidence (likelihood prior : R -> R) : R := RInt (fun h => likelihood h * prior h) 0 1.
Definition update (likelihood prior : R -> R) (h : R) : R := likelihood h * prior h / evidence likelihood prior.
Definition uniform (h : R) : R := 1.

(** The density of Beta(H + 1, T + 1). *)
Definition beta_density (H T : nat) (h : R) : R := kernel H T h / B H T.

Lemma uniform_is_beta h : uniform h = beta_density 0 0 h.
Proof. unfold uniform, beta_density, kernel, B. simpl. field. Qed.

(** A likelihood of j heads and k tails adds them to the counts. *)
Theorem update_adds_counts H T j k (likelihood prior : R -> R) :
  (forall h, likelihood h = kernel j k h) -> (forall h, prior h = beta_density H T h) ->
  forall h, update likelihood prior h = beta_density (j + H) (k + T) h.
Proof.
  intros is_kernel is_beta. pose proof (B_positive H T). pose proof (B_positive (j + H) (k + T)).
  assert (joint : forall h, / B H T * kernel (j + H) (k + T) h = likelihood h * prior h).
  { intro h. rewrite is_kernel, is_beta. unfold beta_density, kernel. rewrite !pow_add. field. lra. }
  assert (total : evidence likelihood prior = / B H T * B (j + H) (k + T)).
  { apply is_RInt_unique. exact (integral_eq _ _ _ _ (integral_scale _ _ _ (beta_integral _ _)) joint eq_refl). }
  intro h. unfold update, beta_density. rewrite total, <- joint. field. lra.
Qed.

(** * One toss at a time. A list of tosses has the latest first. *)

Inductive toss := Heads | Tails.

Definition chance (x : toss) (h : R) : R := match x with Heads => h | Tails => 1 - h end.
Definition heads (tosses : list toss) : nat := length (filter (fun x => if x : toss then true else false) tosses).
Definition tails (tosses : list toss) : nat := length (filter (fun x => if x : toss then false else true) tosses).
Definition posterior (tosses : list toss) : R -> R := fold_right (fun x => update (chance x)) uniform tosses.

Theorem posterior_is_beta tosses : forall h, posterior tosses h = beta_density (heads tosses) (tails tosses) h.
Proof.
  induction tosses as [| [|] earlier hypothesis].
  - exact uniform_is_beta.
  - apply (update_adds_counts (heads earlier) (tails earlier) 1 0); trivial. intro h. unfold kernel. simpl. ring.
  - apply (update_adds_counts (heads earlier) (tails earlier) 0 1); trivial. intro h. unfold kernel. simpl. ring.
Qed.

(** * Order and batching do not matter *)

Theorem order_does_not_matter one other :
  Permutation one other -> forall h, posterior one h = posterior other h.
Proof.
  intros shuffled h. rewrite !posterior_is_beta. unfold heads, tails.
  f_equal; induction shuffled as [| [|] | [|] [|] |]; simpl; congruence.
Qed.

Definition chance_of_all (batch : list toss) (h : R) : R := fold_right (fun x rest => chance x h * rest) 1 batch.
Definition in_batches (batches : list (list toss)) : R -> R :=
  fold_right (fun batch => update (chance_of_all batch)) uniform batches.

Lemma chance_of_all_is_kernel batch h : chance_of_all batch h = kernel (heads batch) (tails batch) h.
Proof.
  unfold chance_of_all, kernel, heads, tails.
  induction batch as [| [|] rest hypothesis]; simpl; rewrite ?hypothesis; ring.
Qed.

Theorem batching_does_not_matter batches : forall h, in_batches batches h = posterior (concat batches) h.
Proof.
  induction batches as [| batch earlier hypothesis]; intro h; trivial.
  rewrite posterior_is_beta. unfold heads, tails. simpl concat. rewrite !filter_app, !app_length.
  apply update_adds_counts; intro x; [apply chance_of_all_is_kernel | now rewrite hypothesis, posterior_is_beta].
Qed.
