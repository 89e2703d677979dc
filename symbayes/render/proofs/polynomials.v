(** * The integral of a kernel times a polynomial, as a fraction that Coq computes *)

Fixpoint polynomial (coefficients : list Z) (h : R) : R :=
  match coefficients with [] => 0 | c :: rest => IZR c + h * polynomial rest h end.

Fixpoint factorial (n : nat) : positive :=
  match n with O => 1 | S m => Pos.of_succ_nat m * factorial m end.

(** The mean of the polynomial under Beta(H + 1, T + 1). *)
Fixpoint mean (H T : nat) (coefficients : list Z) : Q :=
  match coefficients with
  | [] => 0
  | c :: rest => (c # 1) + (Z.of_nat (S H) # Pos.of_succ_nat (H + T + 1)) * mean (S H) T rest
  end.

Lemma successor_value n : IZR (Z.pos (Pos.of_succ_nat n)) = INR (S n).
Proof. now rewrite INR_IZR_INZ. Qed.

Lemma factorial_value n : IZR (Z.pos (factorial n)) = INR (fact n).
Proof.
  induction n as [| n hypothesis]; trivial. cbn [factorial].
  now rewrite Pos2Z.inj_mul, mult_IZR, hypothesis, successor_value, fact_simpl, mult_INR.
Qed.

Lemma polynomial_integral T coefficients : forall H,
  is_RInt (fun h => kernel H T h * polynomial coefficients h) 0 1 (B H T * Q2R (mean H T coefficients)).
Proof.
  induction coefficients as [| c rest hypothesis]; intro H.
  - eapply integral_eq; [exact (integral_scale _ 0 _ (beta_integral T H)) | intro h |]; unfold Q2R; simpl; ring.
  - pose proof (integral_add _ _ _ _ (integral_scale _ (IZR c) _ (beta_integral T H)) (hypothesis (S H))) as sum.
    eapply integral_eq; [exact sum | intro h; unfold kernel; simpl; ring |].
    cbn [mean]. rewrite Q2R_plus, Q2R_mult, B_next_head. generalize (Q2R (mean (S H) T rest)); intro m.
    unfold Q2R. cbn [Qnum Qden]. rewrite successor_value, <- INR_IZR_INZ. field. now apply not_0_INR.
Qed.

(** To integrate f, write it as scale * kernel H T * polynomial, and compare two fractions. *)
Lemma evaluate (scale : Q) (H T : nat) (coefficients : list Z) (value : Q) (f : R -> R) (v : R) :
  Qeq_bool (scale * (mean H T coefficients * (Z.pos (factorial H * factorial T) # factorial (H + T + 1)))) value = true ->
  (forall h, Q2R scale * (kernel H T h * polynomial coefficients h) = f h) -> Q2R value = v -> RInt f 0 1 = v.
Proof.
  intros computed same <-. apply is_RInt_unique.
  eapply integral_eq; [exact (integral_scale _ (Q2R scale) _ (polynomial_integral T coefficients H)) | exact same |].
  rewrite <- (Qeq_eqR _ _ (Qeq_bool_eq _ _ computed)), !Q2R_mult, (Rmult_comm (B H T)). do 2 f_equal.
  unfold Q2R, B. cbn [Qnum Qden]. now rewrite Pos2Z.inj_mul, mult_IZR, !factorial_value.
Qed.

(** Powers of 1 - h stay as they are, so high degrees cost little. *)
Ltac algebra h := cbv beta iota delta [Q2R Qnum Qden kernel polynomial]; try generalize (1 - h); intros; field.
Ltac fractions := cbv [Q2R Qnum Qden]; field.
